export function option(fallback, expected, accepts) {
    return {
        fallback,
        read(given, path, issues) {
            if (given === undefined || given === null)
                return fallback;
            if (accepts(given))
                return given;
            issues.push({ message: `expected ${expected}, but got ${typeof given === 'number' ? given : JSON.stringify(given)}`, path });
            return fallback;
        },
    };
}
export function toggle(fallback) {
    return option(fallback, 'true or false', (given) => typeof given === 'boolean');
}
export function text(fallback) {
    return option(fallback, 'text', (given) => typeof given === 'string');
}
export function number(fallback) {
    return option(fallback, 'a number', Number.isFinite);
}
export function count(fallback, most) {
    return option(fallback, `a whole number from 1 to ${most}`, (given) => Number.isInteger(given) && given >= 1 && given <= most);
}
export function oneOf(fallback, ...others) {
    const words = [fallback, ...others];
    return option(fallback, `one of ${words.join(', ')}`, (given) => words.includes(given));
}
const UNIT_SECONDS = { s: 1, m: 60, h: 3600 };
function seconds(given) {
    const match = typeof given === 'string' ? /^(\d+(?:\.\d+)?)([smh])$/.exec(given) : null;
    return match ? Number(match[1]) * UNIT_SECONDS[match[2]] : Number.NaN;
}
export function duration(fallback, least, most) {
    const expected = `a time from ${least} to ${most}, such as ${fallback}`;
    return option(fallback, expected, (given) => seconds(given) >= seconds(least) && seconds(given) <= seconds(most));
}
const mapping = option({}, 'keys with values', (given) => typeof given === 'object' && !Array.isArray(given));
export function perMachine(each) {
    return {
        fallback: {},
        read: (given, path, issues) => Object.fromEntries(Object.entries(mapping.read(given, path, issues)).map(([name, value]) => [name, each.read(value, [...path, name], issues)])),
    };
}
export function group(members) {
    const read = (given, path, issues) => {
        const values = mapping.read(given, path, issues);
        for (const key of Object.keys(values).filter((name) => !Object.hasOwn(members, name))) {
            issues.push({ message: `unknown option; the options here are ${Object.keys(members).join(', ')}`, path: [...path, key] });
        }
        return Object.fromEntries(Object.entries(members).map(([key, member]) => [key, member.read(values[key], [...path, key], issues)]));
    };
    return { fallback: read({}, [], []), read, members };
}
export function flagsOf({ flag, members = {} }, value) {
    if (flag !== undefined)
        return [`${flag}=${String(value)}`];
    return Object.entries(members).flatMap(([key, member]) => flagsOf(member, value[key]));
}
export function standardSchema(root) {
    const validate = (given) => {
        const issues = [];
        const value = root.read(given, ['config'], issues);
        return issues.length > 0 ? { issues } : { value };
    };
    return { '~standard': { version: 1, vendor: 'dshremote', validate } };
}
