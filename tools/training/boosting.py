"""Train trees with LightGBM, and keep them in a form that needs only NumPy."""

import lightgbm
import numpy as np

from hivecrawl.extraction.html.select.forest import MOST_LEAVES, Forest

SETTINGS = {
    "objective": "cross_entropy",
    "num_leaves": MOST_LEAVES,
    "learning_rate": 0.09,
    "min_data_in_leaf": 100,
    "min_sum_hessian_in_leaf": 20,
    "lambda_l2": 100,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "extra_trees": True,
    "seed": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def train_forest(features, examples, trees):
    """`features` holds one array for each example."""
    data = lightgbm.Dataset(
        np.vstack([rows.T for rows in features]),
        np.concatenate([example.labels for example in examples]),
        weight=np.concatenate([example.weights for example in examples]),
    )
    return forest_of(lightgbm.train(SETTINGS, data, trees))


def forest_of(booster):
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    test = np.zeros((MOST_LEAVES - 1, len(roots)), np.int32)
    left_leaves = np.zeros(test.shape, np.uint32)
    value = np.zeros((len(roots), MOST_LEAVES), np.float32)
    tests = {}
    for tree, root in enumerate(roots):
        leaves, splits = [], []
        _flatten(root, leaves, splits)
        value[tree, : len(leaves)] = leaves
        for split, (condition, mask) in enumerate(splits):
            test[split, tree] = tests.setdefault(condition, len(tests))
            left_leaves[split, tree] = mask
    feature, threshold = zip(*tests, strict=True)
    return Forest(np.array(feature), np.array(threshold, np.float32), test, left_leaves, value)


def _flatten(node, leaves, splits):
    if "leaf_value" in node:
        leaves.append(node["leaf_value"])
        return
    first = len(leaves)
    _flatten(node["left_child"], leaves, splits)
    splits.append(((node["split_feature"], node["threshold"]), (1 << len(leaves)) - (1 << first)))
    _flatten(node["right_child"], leaves, splits)
