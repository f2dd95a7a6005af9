// Placement in the random games. Its moves pass through all the other checks; this one is about where they
// end.
#pragma once

// Before the first gateway starts.
void choose_placement(void);
// In a world that rests, runs until nobody has been asked to move for twice the rest between two moves, and
// the players of a named instance share a gateway. With placement off, nobody has been asked at all.
void require_placement_to_end(void);
