// Whether a client's schema suits a world's, by the rules of proto/schema/compare.c.
import { AmbitError } from "../error.js";
import type { Item, Kind, Schema } from "./schema.js";
import { Trail } from "./trail.js";
import { required, type Type } from "./types.js";

const contrast = (own: string | number, theirs: string | number): string =>
    `${own} in this client's schema, but ${theirs} in the world's`;

const conflict = (claim: string, own: string | number, theirs: string | number): AmbitError =>
    new AmbitError("ESCHEMA", `${claim} ${contrast(own, theirs)}`);

function describe({ form, least, most, min, max, step, bits, count }: Type): string {
    const named = form === "bytes" ? form : `${/^[aeiou]/.test(form) ? "an" : "a"} ${form}`;
    if (form === "bool" || form === "entity") return named;
    if (form === "int") return `${named} from ${least} to ${most}`;
    if (step) return `${named} from ${min} to ${max} by ${step}`;
    if (form === "enum" || form === "angle" || form === "quaternion") return `${named} of ${bits} bits`;
    return `${named} of ${bits ? "up to " : ""}${count}${form === "struct" ? " members" : ""}`;
}

function compareTypes(trail: Trail, a: Type, b: Type, mayGrow: boolean): void {
    const differs = (["form", "bits", "least", "most", "min", "max", "step"] as const).some((key) => a[key] !== b[key]);
    if (differs || (a.count !== b.count && !mayGrow && a.form !== "enum"))
        throw trail.error(`is ${contrast(describe(a), describe(b))}`);
    for (let place = 0; place < Math.max(a.parts.length, a.members.length); place++) {
        const [own, theirs] = [a.members[place], b.members[place]];
        if (own && !theirs) return;
        if (own && theirs && own.name !== theirs.name) {
            const what = a.form === "enum" ? "value" : "member";
            throw trail.error(`has as its ${what} number ${place + 1} ${contrast(own.name, theirs.name)}`);
        }
        if (a.form !== "enum")
            trail.within(own?.name ?? -1, () => {
                compareTypes(trail, required(a.parts[place]), required(b.parts[place]), false);
            });
    }
}

function compareItem(item: Item, world: Schema): void {
    const { section, name, id } = item;
    const namesake = world.item(section, name);
    const sameId = world.item(section, id);
    if (!namesake && sameId) throw conflict(`the ${section} with the id ${id} is`, name, sameId.name);
    if (!namesake) return;
    if (namesake.id !== id) throw conflict(`the ${section} ${name} has the id`, id, namesake.id);
    const [own, theirs] = [item, namesake].map(({ sampled }) => (sampled ? "sampled" : "not sampled"));
    if (own !== theirs) throw conflict(`the field ${name} is`, required(own), required(theirs));
    compareTypes(new Trail(item, "ESCHEMA"), item.type, namesake.type, section !== "field");
}

function compareKinds(own: Kind | undefined, theirs: Kind | undefined): void {
    if (!own || !theirs) return;
    if (own.name !== theirs.name)
        throw conflict(`the kind with the id ${Math.max(own.id, theirs.id)} is`, own.name, theirs.name);
    for (const [index, field] of own.fields) {
        const other = theirs.fields.get(index);
        if (other && other.name !== field.name)
            throw conflict(`the field of the kind ${own.name} with the id ${index} is`, field.name, other.name);
    }
}

/** Throws ESCHEMA, naming the first conflict. */
export function requireCompatible(own: Schema, world: Schema): void {
    for (const item of own.items) compareItem(item, world);
    const ids = new Map(world.kinds.map(({ name, id }) => [name, id]));
    for (const kind of own.kinds) {
        const id = ids.get(kind.name) ?? kind.id;
        if (id !== kind.id) throw conflict(`the kind ${kind.name} has the id`, kind.id, id);
        compareKinds(kind, world.kind(kind.id));
    }
    // Two ranges of ids overlap only if one holds the start of the other.
    for (const kind of world.kinds) compareKinds(own.kind(kind.id), kind);
}
