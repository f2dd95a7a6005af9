// What the page and the backend agree on. The Earth's centre is at zero, and the Moon's on the X axis.
export const EARTH_RADIUS_M = 6_371_000;
export const MOON_RADIUS_M = 1_737_400;
export const MOON_DISTANCE_M = 384_400_000;

export const SHIP = 1;
export const ESCORTS = [2, 3, 4];
