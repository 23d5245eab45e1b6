"""The tuned constants of teaching and of matching against reference glyphs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KernelConfig:
    """Settings of `rescore_with_support_set` for one kind of embedding. Distance is 1 - cosine."""

    kernel_width: float = 0.07  # t in the edge weight exp(-distance / t)
    radius: float = 0.33  # an example at this distance has the same weight as the classifier
    neighbour_count: int = 8
    class_count_exponent: float = 0.5  # each of a class's n examples is weighted by n ** -exponent
    label_score_exponent: float = 0.7  # an example is weighted by the classifier's score for its label ** exponent
    min_score: float = 1e-3  # added to that score
    unknown_label_score: float = 0.5  # replaces that score if the classifier does not have the label
    classifier_discount_exponent: float = 0.5  # the score of a class with n examples is scaled by (1 + n) ** -exponent
    max_discounted_count: int = 1000  # bounds that n
    unlabelled_weight: float = 0.02  # scales the edges between unlabelled nodes


@dataclass(frozen=True)
class TeachingConfig:
    """The settings for models without and with a style embedding, chosen on held-out writers and classes.

    `python -m inkmath.training.select_symbol_config` fits the second.
    """

    without_style: KernelConfig = KernelConfig()
    with_style: KernelConfig = KernelConfig(
        kernel_width=0.07,
        radius=0.225,
        neighbour_count=24,
        class_count_exponent=0.42,
        label_score_exponent=0.8,  # not fitted: with less, one mislabelled example overrides the classifier
        min_score=0.02,
        unknown_label_score=4.0,
        classifier_discount_exponent=1.75,
        max_discounted_count=8,
    )


@dataclass(frozen=True)
class BatchLabellingConfig:
    """The sigmoid from a sample's minimax path distance to the probability that its class has a labelled sample."""

    radius: float = 0.33  # the distance, in 1 - cosine, at which the probability is one half
    transition_width: float = 0.07


@dataclass(frozen=True)
class ReferenceMatchingConfig:
    """Settings of `ReferenceGlyphs.rescore_shortlist`, chosen on a held-out font."""

    shortlist_size: int = 6
    min_relative_score: float = 0.01  # a shortlisted class needs more than this fraction of the best score
    kernel_width: float = 1.0  # t in the edge weight exp(-distance / t)
    soft_label_offset: float = 1e-3  # added to each soft label, so that no class is ruled out
    soft_label_exponent: float = 0.5  # the weight of the soft labels in their product with the classifier's scores
