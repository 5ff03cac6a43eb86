"""Grey levels in, matrices out. Everything here works on plain arrays, in 2D and 3D alike."""
