"""The LSTM taggers of Kim, Stratos and Sarikaya (2016), in PyTorch."""
