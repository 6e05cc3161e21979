"""Patent step 1, for a pair: which limb is which, the registration, and one skeleton for both."""
