// Makes the calls on `ctx.subprocess` of the parts of DSH that cannot be installed here: 0.2's
// sidebar terminal, file search and code runner, and the language server client. Each is a tool.
import { AsyncLocalStorage } from 'node:async_hooks'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { defineTool } from '@deepseek-ai/dsh-tools'

export const inject = ['tools', 'subprocess', 'fs', 'sandbox', 'sandboxPolicy']

// The GUI's requests belong to no agent's turn.
const asPage = AsyncLocalStorage.snapshot()

async function shellsOf(subprocess) {
  const { platform, defaultShell = '/bin/sh' } = await subprocess.terminalEnvironment(AbortSignal.timeout(60_000))
  const find = (name) =>
    subprocess.resolveExecutable(name, undefined).catch((error) => {
      if (error.name !== 'SubprocessExecutableNotFoundError') throw error
    })
  return { platform, shells: (await Promise.all([defaultShell, 'bash', 'fish', 'cmd'].map(find))).filter(Boolean) }
}

export async function apply(ctx) {
  const tool = (name, act) =>
    ctx.tools.register(
      defineTool({
        name,
        description: name,
        parameters: { json: { type: 'string', required: true, description: 'The arguments.' } },
        output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
        execute: async ({ json }, { agent }) => JSON.stringify((await act(JSON.parse(json), agent)) ?? 'done'),
      }),
    )
  const pageTool = (name, act) => tool(name, (args, agent) => asPage(() => act(args, agent, agent.ctx.get('subprocess'))))

  pageTool('shells', (_args, _agent, subprocess) => shellsOf(subprocess))

  let terminal
  let screen = ''
  pageTool('open', async ({ confined, aborted }, agent, subprocess) => {
    let argv = [(await shellsOf(subprocess)).shells[0], '-i']
    if (confined) ({ argv } = await ctx.sandbox.confine(argv, ctx.sandboxPolicy.resolve({ session: agent.session })))
    const cancel = new AbortController()
    const size = { cols: 100, rows: 30, terminalType: 'xterm-256color', shellActivity: true, graceMs: 1000 }
    const opening = subprocess.spawnTerminal({ argv, cwd: agent.session.header.cwd, env: { DSH_SESSION_ID: agent.id }, signal: cancel.signal, ...size })
    if (aborted) cancel.abort(new Error('the tab was closed'))
    terminal = await opening
    screen = ''
    void (async () => {
      for await (const chunk of terminal.output) screen += chunk
    })()
  })
  pageTool('type', async ({ keys, until }) => {
    await Promise.all([...keys].map((key) => terminal.write(key)))
    for (let tries = 0; tries < 1500 && !screen.includes(until); tries++) await sleep(20)
    return screen
  })
  pageTool('resize', ({ cols, rows }) => terminal.resize(cols, rows))
  pageTool('signal', async ({ signal }) => (await terminal.inspectForeground()).processGroupId === (await terminal.signalForeground(signal)))
  pageTool('activity', () => terminal.inspectActivity())
  pageTool('close', async () => {
    await terminal.terminate()
    return terminal.done
  })

  pageTool('search', async ({ limit }, agent) => {
    const cwd = ctx.fs.processPath(await ctx.fs.resolve(agent.session.header.cwd))
    const argv = ['/packaged/bin/rg', '--no-config', '--files', '--sort=path', '--null', '--path-separator=/', '--hidden', '--glob=!.git', '--glob=!/a/\\[x\\]']
    const handle = ctx.subprocess.spawn({ argv, cwd, stdio: { stdin: 'ignore', stdout: 'pipe', stderr: { maxBytes: 1024 } }, graceMs: 3000 })
    let listed = ''
    for await (const chunk of handle.stdout) {
      if ((listed += chunk).split('\0').length > limit) break
    }
    const files = listed.split('\0').slice(0, -1).slice(0, limit)
    if (files.length === limit) handle.terminate()
    const { exitCode } = await handle.done
    return { files, gone: await handle.waitForExit(), ...(files.length < limit && { exitCode }) }
  })

  const server = await ctx.subprocess.resolveExecutable('language-server', {})
  tool('ask_server', async (_args, agent) => {
    const cwd = ctx.fs.processPath(await ctx.fs.resolve('.', { cwd: agent.session.header.cwd }))
    const handle = ctx.subprocess.spawn({ argv: [server, '--stdio'], cwd, stdio: { stdin: 'pipe', stdout: 'pipe', stderr: { maxBytes: 1024 } }, graceMs: 1000 })
    const answers = []
    for (const request of ['first', 'second']) {
      handle.stdin.write(`${request}\n`)
      answers.push(String(await once(handle.stdout, 'data')).trim())
    }
    handle.terminate()
    return { answers, gone: await handle.waitForExit() }
  })

  const printed = async (argv, cwd, more) => {
    const handle = ctx.subprocess.spawn({ argv, cwd, stdio: { stdin: 'ignore', stdout: { maxBytes: 1024 }, stderr: 'inherit', ...more }, graceMs: 1000 })
    await handle.done
    return handle.collected.stdout.readFrom(0).text.trim()
  }
  tool('run_locally', async (_args, agent) => {
    const node = await ctx.subprocess.resolveExecutable(process.execPath)
    const { argv } = await ctx.sandbox.confine([node, '-p', 'os.hostname()'], ctx.sandboxPolicy.resolve({ session: agent.session }))
    return { runner: await printed(argv, `${agent.session.header.cwd}/moved/to`, { control: 'pipe' }), plugin: await printed(['uname', '-n'], '/tmp') }
  })
}
