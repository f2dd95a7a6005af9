// Which part of the plane is on screen. It works in doubles and subtracts its centre first, so the canvas only ever
// gets small numbers. u runs right and v down, in metres.
const FINEST_M_PER_PX = 1e-4;
const COARSEST_M_PER_PX = 1e11;

export class Camera {
    u = 0;
    v = 0;
    metresPerPixel = 1;
    width = 1;
    height = 1;

    get window() {
        const [across, down] = [(this.width * this.metresPerPixel) / 2, (this.height * this.metresPerPixel) / 2];
        return [this.u - across, this.v - down, this.u + across, this.v + down];
    }

    x(u) {
        return (u - this.u) / this.metresPerPixel + this.width / 2;
    }

    y(v) {
        return (v - this.v) / this.metresPerPixel + this.height / 2;
    }

    pan(rightPx, downPx) {
        this.u += rightPx * this.metresPerPixel;
        this.v += downPx * this.metresPerPixel;
    }

    /** Keeps the place under the pixel (x, y) where it is. */
    zoom(factor, x = this.width / 2, y = this.height / 2) {
        this.pan(x - this.width / 2, y - this.height / 2);
        // Far out, a double's own steps set the limit.
        const finest = Math.max(FINEST_M_PER_PX, Math.hypot(this.u, this.v) * 1e-14);
        this.metresPerPixel = Math.min(Math.max(this.metresPerPixel / factor, finest), COARSEST_M_PER_PX);
        this.pan(this.width / 2 - x, this.height / 2 - y);
    }

    center([left, top, right, bottom]) {
        [this.u, this.v] = [(left + right) / 2, (top + bottom) / 2];
    }

    /** `room` is how many times the rectangle's size to show. */
    fit(rectangle, room) {
        this.center(rectangle);
        this.metresPerPixel = this.#scaleFor(rectangle) * room;
        this.zoom(1);
    }

    /** Whether the rectangle is on screen and fills enough of it. */
    frames(rectangle) {
        const [left, top, right, bottom] = this.window;
        const inside = rectangle[0] >= left && rectangle[1] >= top && rectangle[2] <= right && rectangle[3] <= bottom;
        return inside && this.#scaleFor(rectangle) > this.metresPerPixel / 2;
    }

    #scaleFor([left, top, right, bottom]) {
        return Math.max((right - left) / this.width, (bottom - top) / this.height, 10 * FINEST_M_PER_PX);
    }
}
