"""What to tell a user whose fit did not converge."""

from novikoff.theory.certificate import whole_bound
from novikoff.training import Learner


def why_not_converged(learner: Learner) -> str:
    options, certificate = learner.options, learner.certificate
    kept = "last" if options.keep == "last" else "averaged"
    stopped = (
        f"Training stopped after {learner.passes:,} passes and {learner.updates:,} updates "
        f"without converging, and kept the {kept} weights."
    )
    quiet = "Set keep='averaged' or keep='pocket' if a good fit, not a perfect one, is the aim."
    if certificate and not certificate.separable:
        return (
            f"{certificate} No number of passes can converge; the proof is in certificate_. "
            f"{stopped} Check those rows' labels, or try DualPerceptron(kernel='rbf'). {quiet}"
        )
    limit = learner.stop_reason
    if certificate:
        bound = whole_bound(certificate.mistake_bound)
        why = (
            ", but not yet by the margin asked for. Lower margin, scale"
            if learner.state.rule.margin  # Novikoff's bound is for a margin of 0
            else f", but narrowly: Novikoff's bound is {bound} updates. Scale"
        )
        return (
            f"{stopped} The data is separable{why} the columns, raise {limit}, "
            "or use the hyperplane in certificate_.coef and certificate_.intercept."
        )
    ask = " novikoff.certify(X, y) tells whether it can converge." * (options.kernel == "linear")
    return f"{stopped} Raise {limit}, or scale the columns.{ask} {quiet}"
