"""Recipes: how the columns of a table become the rows of numbers that a perceptron sees.

A recipe is learned from training rows, or from a sample of them, and never changes afterwards.
It treats each row alone, so it can be applied block by block.
"""
