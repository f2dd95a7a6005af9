// Runs the world with frames and without, and prints how each behaves.
#pragma once

// True if the far stacks and the projectile are right with frames, and wrong without.
bool measure();
