"""The segments in a t-SNE embedding."""

from sklearn.manifold import TSNE

from explanations.drawing.classes import Embedding
from explanations.methods.segment_sample import normal_scores
from pipeline.segments.run import SegmentRun

PERPLEXITY = 30
ITERATIONS = 500


def explain(run: SegmentRun) -> Embedding:
    """Embed a balanced sample of segments in a plane, by the normal scores of their features."""
    _, scores, labels = normal_scores(run)
    # t-SNE looks at three times as many neighbours as its perplexity, which a small sample may not have.
    perplexity = min(PERPLEXITY, (len(scores) - 1) / 3)
    points = TSNE(perplexity=perplexity, max_iter=ITERATIONS, random_state=0).fit_transform(scores)
    return Embedding(run.classes, labels, points, ["t-SNE 1 (no unit)", "t-SNE 2 (no unit)"])
