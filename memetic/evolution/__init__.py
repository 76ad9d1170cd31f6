"""The memetic algorithm: individuals, operators, education, adaptation and the loop."""
