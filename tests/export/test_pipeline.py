import pickle

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.export.pipeline import to_pipeline


def test_the_pickle_names_nothing_of_ours_and_predicts_dense_and_sparse_rows(case):
    pickled = pickle.dumps(to_pipeline(case.model, case.scaler, case.schema))
    assert b"memetic" not in pickled
    pipeline, rows = pickle.loads(pickled), sparse.csr_array(case.X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    assert case.share_differing(pipeline.predict(rows)) == case.share_differing(pipeline.predict(dense(rows))) == 0
    if len(case.model.classes):
        expected = case.model.decision_function(case.scaler.apply(case.X))
        np.testing.assert_allclose(pipeline.decision_function(rows), expected, atol=0.01)
