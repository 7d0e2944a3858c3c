import { remoteSessionOf } from './caller.js';
import { config } from './config.js';
export function quote(fact) {
    return JSON.stringify(fact.slice(0, 100));
}
export function addSection(ctx, name, variable, textFor) {
    ctx.inject(['systemPrompt'], ({ systemPrompt }) => void systemPrompt.section({ name, order: config.prompt.order, text: '' }));
    ctx.on('system-prompt/assemble', async (_assembly, { agent }, next) => {
        const assembly = await next();
        const text = await textFor(remoteSessionOf(agent?.session));
        if (text === undefined)
            return assembly;
        return {
            ...assembly,
            sections: assembly.sections.map((section) => (section.name === name ? { ...section, text: `{{${variable}}}` } : section)),
            variables: { ...assembly.variables, [variable]: text },
        };
    });
}
