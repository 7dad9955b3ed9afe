"""The textbook: a network and how it learns, in NumPy. docs/engine.md derives it.

Read it in this order: activations, heads, network, backprop, optimizers, descent, gradcheck.
"""
