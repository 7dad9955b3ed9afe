"""The network and how it learns, in NumPy. Read activations, heads, network and backprop first."""
