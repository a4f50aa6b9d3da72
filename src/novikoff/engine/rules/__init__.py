"""The learning rules: when a row is a mistake, and how large the step is."""

from novikoff.engine.rules import passive_aggressive, perceptron

RULES = {module.NAME: module.RULE for module in (perceptron, passive_aggressive)}
