"""What to tell a user whose fit did not converge."""

from novikoff.learning import Learner
from novikoff.theory.certificate import whole_bound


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
    if certificate:
        return (
            f"{stopped} The data is separable, but narrowly: Novikoff's bound is "
            f"{whole_bound(certificate.mistake_bound)} updates. Scale the columns, "
            "raise max_iter, or use the hyperplane in certificate_.coef and certificate_.intercept."
        )
    limit = "max_updates" if learner.stop_reason == "max_updates" else "max_iter"
    ask = " novikoff.certify(X, y) tells whether it can converge." * (options.kernel == "linear")
    return f"{stopped} Raise {limit}, or scale the columns.{ask} {quiet}"
