"""The segments along their first two principal components."""

from sklearn.decomposition import PCA

from explanations.drawing.classes import Embedding
from explanations.methods.segment_sample import normal_scores
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun) -> Embedding:
    """Project a balanced sample of segments onto the principal components of their features' normal scores."""
    _, scores, labels = normal_scores(run)
    pca = PCA(n_components=2, random_state=0).fit(scores)
    axis_labels = [
        f"Component {number} ({share:.0%} of the variance)"
        for number, share in enumerate(pca.explained_variance_ratio_, 1)
    ]
    return Embedding(run.classes, labels, pca.transform(scores), axis_labels)
