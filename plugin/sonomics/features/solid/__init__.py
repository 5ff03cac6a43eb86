"""The geometry of a 3D region: its marching-cubes surface, its diameters and its axes."""
