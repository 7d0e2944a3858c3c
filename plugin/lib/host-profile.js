export function hostProfile(ctx, policy) {
    const sandbox = ctx.get('sandbox');
    try {
        const profile = sandbox?.runnerArgv?.('bwrap', policy);
        return Array.isArray(profile) && profile.includes('--ro-bind') ? profile : undefined;
    }
    catch {
        return undefined;
    }
}
export function sharesPids(profile) {
    return profile !== undefined && !profile.includes('--unshare-pid') && !profile.includes('--unshare-all');
}
