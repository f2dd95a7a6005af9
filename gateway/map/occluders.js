// Draws the occluders of an answer of /v1/map.
const WALL_COLOUR = "#8b97a8";
const HIDING_COLOUR = "#ffb86b";

function drawOccluder(context, camera, [, isOpen, u, v, ...faces], colour) {
    context.beginPath();
    for (const face of faces) {
        context.moveTo(camera.x(u + face[0]), camera.y(v + face[1]));
        for (let at = 2; at < face.length; at += 2) context.lineTo(camera.x(u + face[at]), camera.y(v + face[at + 1]));
        context.closePath();
    }
    Object.assign(context, { strokeStyle: colour + (isOpen ? "55" : ""), fillStyle: `${colour}30` });
    if (!isOpen) context.fill();
    context.stroke();
}

/** The one with the id `hiding` stands out, and is named at the middle of the part that is on screen. */
export function drawOccluders(context, camera, occluders, hiding) {
    for (const occluder of occluders) drawOccluder(context, camera, occluder, WALL_COLOUR);
    const named = occluders.find(([id]) => id === hiding);
    if (!named) return;
    context.save();
    context.lineWidth = 2;
    drawOccluder(context, camera, named, HIDING_COLOUR);
    const [, , u, v, ...faces] = named;
    const middle = (axis, place, size) => {
        const places = faces.flatMap((face) => face.filter((_, at) => at % 2 === axis)).map(place);
        return (Math.max(Math.min(...places), 0) + Math.min(Math.max(...places), size)) / 2;
    };
    const x = middle(0, (across) => camera.x(u + across), camera.width);
    const y = middle(1, (down) => camera.y(v + down), camera.height);
    Object.assign(context, { fillStyle: HIDING_COLOUR, font: "12px system-ui, sans-serif" });
    context.fillText(`occluder ${hiding}`, x + 8, y - 8);
    context.restore();
}
