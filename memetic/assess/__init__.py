"""What is said of a model: its scores on unseen rows, the labels that it doubts, and the features that it uses."""
