"""Recipes: how the columns of a table become the rows of numbers that a perceptron sees.

A recipe is learned from the training rows, whole or in blocks, and never changes afterwards.
It treats each row alone, so it can be applied block by block.
"""
