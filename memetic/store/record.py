"""selection.json: all of a selection that LIBSVM's files cannot hold."""

import base64
import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memetic.data.labels import places_among
from memetic.data.schema import Schema
from memetic.data.types import Array
from memetic.problem.task import task_with
from memetic.result import FrontierPoint, Full, Gap, Report, Result, Suspects, Update
from memetic.store.numbering import Numbering
from memetic.svm.calibration import Calibration
from memetic.svm.scores import RegressionScores, Scores

FORMAT = 3  # the newest; a folder has the oldest that can express it
RECORD = "selection.json"

_AS_THEY_ARE = ("stop_reason", "adjustment", "label_noise", "options", "data_digest", "seconds", "history")
_COUNTS = ("class_counts", "subset_counts", "indices", "support")
_GAPS = ("gap", "auc_gap", "model_gap", "constant_gap", "constant_auc_gap")
_LABELS = ("given", "suggested")  # of the suspects


def format_record(result: Result, schema: Schema, files: Collection[str], checksums: dict[str, str]) -> str:
    """One line for each key: readable, and quick to write however many rows the frontier holds."""
    numbering, suspects, keys = Numbering.of(result), result.suspects, result.row_keys
    svm, quality = result.task.svm_name, result.task.score_key
    verdicts = {name: places_among(result.classes, getattr(suspects, name)) for name in _LABELS if schema.classes}
    record = {
        "format": max(2 if result.scaler.bends else 1, schema.format),
        svm: result.params,
        "labels": schema.classes,
        "libsvm_labels": numbering.labels,
        "index_base": schema.index_base,
        "input_indices": None if numbering.keeps_indices else result.scaler.columns + schema.index_base,
        "seed": result.options["random_state"],
        "files": sorted(files),
        "checksums": checksums,
        "scores": result.report,
        "tolerance": result.tolerance,
        "holds_out": bool(len(result.held_out)),
        "held_out": result.held_out,
        "calibration": result.model.calibration,
        **{name: getattr(result, name) for name in (*_AS_THEY_ARE, *_COUNTS, "feature_weights")},
        "influence": result.influence,
        "notices": result.notices,
        "warnings": result.warnings,
        "working_rows": result.working_rows,
        "frontier": [
            {"size": len(point.indices), "auc": point.auc, quality: point.accuracy, svm: point.params}
            | {
                name: getattr(point, name)
                for name in ("feature_weights", "calibration", "adjustment", "bound", "full", "indices")
            }
            for point in result.frontier
        ],
        "suspects": vars(suspects) | verdicts,
        "schema": schema.to_json(),
        "update": result.update,
        "row_keys": None if keys is None else base64.b64encode(keys.astype("<u4").tobytes()).decode(),
    }
    lines = (f'  "{key}": {json.dumps(value, default=_plain)}' for key, value in record.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_record(folder: Path) -> dict[str, Any]:
    """Raises `OSError`, `KeyError`, `TypeError` or `ValueError` for a record that is missing or damaged."""
    record = json.loads((folder / RECORD).read_bytes())
    if type(record["format"]) is not int or record["format"] < 1:
        raise ValueError("its format is no version number")
    return record


def recorded_files(folder: Path) -> set[str]:
    """The files that the run in `folder` wrote; none, if no readable record says so."""
    try:
        return set(read_record(folder)["files"])
    except (OSError, KeyError, TypeError, ValueError):
        return set()


def recorded_fields(record: dict[str, Any], classes: Array) -> dict[str, Any]:
    """The fields of a `Selection` that the record holds."""
    suspects, report = record["suspects"], record["scores"]
    given, suggested = (classes[_counts(suspects[n])] if len(classes) else np.array(suspects[n]) for n in _LABELS)
    return {
        **{name: record[name] for name in _AS_THEY_ARE},
        **{name: _counts(record[name]) for name in _COUNTS},
        "tolerance": record.get("tolerance"),
        "working_rows": record.get("working_rows"),
        "held_out": _counts(record.get("held_out", [])),
        "params": _params(record, classes),
        "feature_weights": _weights(record["feature_weights"]),
        "influence": _weights(record.get("influence")),
        "notices": tuple(map(str, record.get("notices", ()))),
        "warnings": list(map(str, record.get("warnings", ()))),
        "update": Update(**record["update"]) if record.get("update") else None,
        "row_keys": np.frombuffer(base64.b64decode(record["row_keys"]), "<u4") if record.get("row_keys") else None,
        "report": None if report is None else _report(report),
        "frontier": [_point(point, classes) for point in record["frontier"]],
        "suspects": Suspects(
            _counts(suspects["indices"]),
            given,
            suggested,
            np.array(suspects["scores"], np.float64),
            suspects["n_examined"],
        ),
    }


def recorded_calibration(record: dict[str, Any]) -> Calibration:
    stored = record["calibration"]
    near_border = float(stored["near_border"]) if stored.get("near_border") else None
    odds = Calibration(float(stored["sharpness"]), tuple(map(float, stored["offsets"])), near_border)
    if "misses" in stored:  # of format 2, whose intervals reach as far down as up
        stored = stored | {"below": stored["misses"], "above": stored["misses"]}
    tables: dict[str, Any] = {
        name: tuple(map(float, stored.get(name, ()))) for name in ("knots", "spreads", "below", "above")
    }
    return replace(
        odds,
        **tables,
        most_coverage=float(stored.get("most_coverage", 1)),
        stops_at_zero=bool(stored.get("stops_at_zero")),
    )


def checksum(text: str) -> str:
    """Of the text, not of the file, so that a change of line ends is no damage."""
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, Full):
        return vars(value.scores) | {"support_vectors": value.support_vectors, "exact": value.exact}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)


def _point(point: dict[str, Any], classes: Array) -> FrontierPoint:
    settings = _params(point, classes), _weights(point["feature_weights"])
    verdicts = recorded_calibration(point) if point.get("calibration") else None, point.get("adjustment")
    standing = point.get("bound"), point.get("full")
    scores = point["auc"], point[task_with(classes).score_key]
    return FrontierPoint(_counts(point["indices"]), *settings, *scores, *verdicts, *standing)


def _params(holder: dict[str, Any], classes: Array) -> dict[str, Any]:
    """JSON has made text of the keys of the class weights."""
    params = holder[task_with(classes).svm_name]
    if not len(classes) or params["class_weight"] is None:
        return params
    keys = {label if isinstance(label, str) else json.dumps(label): label for label in classes.tolist()}
    return params | {"class_weight": {keys[key]: weight for key, weight in params["class_weight"].items()}}


def _report(report: dict[str, Any]) -> Report:
    subset, model, random = (_scores(report[name]) for name in ("subset", "model", "random"))
    split = report.get("split", "test" if report["source"] == "test rows" else "random")
    full, constant = report.get("full"), report.get("constant")
    later = {name: report.get(name) for name in ("on_stretches", "predictions", "metric", "sizes", "wild")}
    later |= {name: Gap(**gap) for name, gap in report.items() if name in _GAPS and gap}
    later |= {"full": full and Full(_scores(full), full["support_vectors"], full["exact"])}
    later |= {"constant": constant and _scores(constant)}
    return Report(report["source"], report["n_rows"], subset, model, random, report["roc"], split, **later)


def _scores(scores: dict[str, Any]) -> Scores | RegressionScores:
    if "r2" in scores:
        return RegressionScores(scores["r2"], scores["rmse"], scores["mae"])
    return Scores(scores["auc"], scores["accuracy"], scores["balanced"], tuple(scores["recall"]))


def _counts(values: list[int]) -> Array:
    return np.array(values, np.int64)


def _weights(values: list[float] | None) -> Array | None:
    return None if values is None else np.array(values, np.float64)
