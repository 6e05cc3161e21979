"""One character by itself: its proxy, its limbs and their traits."""
