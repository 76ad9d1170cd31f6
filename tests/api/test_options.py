import numpy as np
import pytest

from memetic import InputError, select_subset
from memetic.options import Options


@pytest.mark.parametrize("class_weight", ["even", [1, 2], np.array([1.0, 2.0])])
def test_class_weights_of_another_kind_are_refused_before_the_data_is_looked_at(class_weight):
    with pytest.raises(InputError, match="class_weight must be a dict"):
        select_subset(None, None, class_weight=class_weight)


def test_the_defaults_by_which_an_update_knows_what_was_left_out_are_those_of_the_call():
    defaults = vars(Options()) | {"random_state": None}
    assert defaults.items() <= select_subset.__kwdefaults__.items()
