"""Functions from a subset to a subset, by name."""

from memetic.evolution.individual import Operator
from memetic.evolution.operators.condensation import condense
from memetic.evolution.operators.education import educate
from memetic.evolution.operators.variation import crossover, mutate_settings, restart

OPERATORS: dict[str, Operator] = {
    operator.__name__: operator for operator in (condense, crossover, educate, mutate_settings, restart)
}
