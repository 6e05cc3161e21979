"""FBX, read by ufbx and restated as a glTF in memory."""
