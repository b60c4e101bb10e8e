"""The linear-chain CRF on integer-coded data: training and decoding."""
