"""What the live socket draws and does. A page declares stations and their parts; a Tab keeps those parts filled."""
