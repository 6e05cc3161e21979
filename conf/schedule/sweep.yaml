# A morph that runs through the body, head first and tail last.
sweep: 0.6
