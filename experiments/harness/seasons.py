"""Baseball teams' seasons from 1920 to 2000, out of the Baseball Databank's Teams.csv."""

import numpy as np
import pandas as pd

from harness.sets import data_file

COUNTED = ["G", "W", "L", "R", "RA", "AB", "H", "2B", "3B", "HR", "BB", "SO", "SB", "ERA", "CG", "SHO", "SV", "IPouts"]


def load_seasons(quick: bool) -> tuple[pd.DataFrame, pd.Series]:
    """The 23 features that the slides name, and whether the team won its division or league."""
    teams = _generated_teams() if quick else pd.read_csv(data_file("tables/Teams.csv"))
    # 1994 ended in a strike, and has no winners.
    teams = teams[teams.yearID.between(1920, 2000) & teams.lgID.isin(["AL", "NL"]) & teams.LgWin.notna()]
    lead = teams.W - teams.L
    best_lead = lead.groupby([teams.yearID, teams.lgID, teams.divID.fillna("")]).transform("max")
    features = teams[COUNTED].assign(
        GB=(best_lead - lead) / 2,
        PCT=teams.W / (teams.W + teams.L),
        AVG=teams.H / teams.AB,
        SLG=(teams.H + teams["2B"] + 2 * teams["3B"] + 3 * teams.HR) / teams.AB,
        OBP=(teams.H + teams.BB) / (teams.AB + teams.BB),
    )
    return features, (teams.DivWin == "Y") | (teams.LgWin == "Y")


def _generated_teams() -> pd.DataFrame:
    years = np.repeat(np.arange(1920, 1950), 8)
    teams = pd.DataFrame(np.random.default_rng(0).integers(50, 100, (len(years), len(COUNTED))), columns=COUNTED)
    is_first = teams.W.groupby(years).transform("max") == teams.W
    return teams.assign(
        yearID=years, lgID="AL", divID="E", L=154 - teams.W, DivWin="N", LgWin=np.where(is_first, "Y", "N")
    )
