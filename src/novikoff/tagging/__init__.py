"""The structured perceptron (Collins, 2002), which labels whole sentences."""
