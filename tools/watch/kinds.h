// Kinds are the game's own, but the terminal view has to draw them somehow: each gets a colour, and the
// upper half are drawn as scenery, in fine dots.
#pragma once

enum { FIRST_SCENERY_KIND = 128 };
