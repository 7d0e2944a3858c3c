// A stand-in for DSH 0.2, which cannot be installed here. Inside real DSH 0.1, it calls the
// providers in the order and with the arguments that 0.2's source does.
import { AsyncLocalStorage } from 'node:async_hooks'
import { homedir } from 'node:os'
import { text } from 'node:stream/consumers'
import { LocalFileSystem } from '@deepseek-ai/dsh-fs-local'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import { defineTool } from '@deepseek-ai/dsh-tools'

export const inject = ['agents', 'fs', 'sandbox', 'sandboxPolicy', 'shell', 'subprocess', 'systemPrompt', 'tools']

const outsideAnyTurn = AsyncLocalStorage.snapshot()
const collected = { stdin: 'ignore', stdout: { maxBytes: 64000 }, stderr: { maxBytes: 64000 } }
const message = (content) => createUserMessage({ content: [{ type: 'text', text: content }], source: { kind: 'plugin', plugin: 'next' } })

function workingDirectory(ctx) {
  const moved = new WeakMap()
  const get = (session) => moved.get(session) ?? session.header.cwd
  const find = async (path, options) => {
    const target = await ctx.fs.resolve(path, options)
    return (await ctx.fs.stat(target))?.type === 'directory' ? ctx.fs.processPath(target) : undefined
  }
  const move = async (agent, path, cwd) => {
    const directory = await find(path, { cwd })
    if (directory === undefined) throw new Error('no such directory')
    moved.set(agent.session, directory)
    agent.inject(message(`The working directory is now ${JSON.stringify(directory)}.`))
    return directory
  }
  const access = (agent, path, work) => ctx.waterfall('working-directory/access', { agent, path }, work)
  const service = {
    get,
    set: (agent, path) => access(agent, path, () => move(agent, path, get(agent.session))),
    ensure: (agent) =>
      access(agent, null, async () => ((await find(get(agent.session))) ? get(agent.session) : move(agent, agent.session.header.cwd, agent.session.header.cwd))),
  }
  ctx.provide('workingDirectory', service)
  ctx.systemPrompt.context({ name: 'working-directory:current', order: 100, text: ({ agent }) => `Current working directory: ${JSON.stringify(get(agent.session))}.` })
  ctx.on(
    'system-prompt/assemble',
    async (assembly, { agent }, next) => {
      await service.ensure(agent)
      return next()
    },
    { prepend: true },
  )
  // Those who change the prompt see no tools, and the contexts whose names DSH knows are then written anew.
  const { assemble } = Object.getPrototypeOf(ctx.systemPrompt)
  let untouched
  ctx.on('system-prompt/assemble', (assembly, _context, next) => {
    untouched = structuredClone(assembly)
    delete assembly.tools
    return next()
  })
  Object.getPrototypeOf(ctx.systemPrompt).assemble = async function (context) {
    const assembly = await assemble.call(this, context)
    const contexts = assembly.contexts.map((accepted) => untouched.contexts.find(({ name }) => name === accepted.name) ?? accepted)
    return { ...assembly, contexts, tools: untouched.tools }
  }
  return service
}

/** DSH 0.2's executor hands over a confined command as a function, and relies on its being called. */
class Executor {
  constructor(ctx) {
    this.ctx = ctx
  }

  async execute(spec) {
    const argv = ['bash', '-c', spec.command]
    if (spec.sandboxPolicy.mode === 'danger-full-access') return this.executeArgv(spec, argv)
    let confined
    const result = await this.executeArgv(spec, async (signal) => (confined = await this.ctx.sandbox.confine(argv, spec.sandboxPolicy, signal)).argv)
    return { ...result, denied: confined.denialSignatures.some((signature) => result.stderr.toLowerCase().includes(signature.toLowerCase())) }
  }

  async executeArgv(spec, given) {
    const argv = typeof given === 'function' ? await given(spec.signal) : given
    const stdio = { ...collected, stdin: spec.stdin === undefined ? 'ignore' : { data: spec.stdin } }
    // The copy is what the PowerShell executor makes.
    return finish(this.ctx.subprocess.spawn({ argv: [...argv], cwd: spec.workdir, stdio, graceMs: 1000 }))
  }
}

async function finish(handle) {
  const { exitCode } = await handle.done
  return { exitCode, stdout: handle.collected.stdout.readFrom(0).text, stderr: handle.collected.stderr.readFrom(0).text }
}

export async function apply(ctx) {
  const { fs } = ctx
  const directories = workingDirectory(ctx)
  const policyOf = ({ session }, mode) => ({ ...ctx.sandboxPolicy.resolve({ session, mode }), workspaceRoot: directories.get(session) })
  const resolve = async (agent, path) => fs.resolve(path, { cwd: await directories.ensure(agent) })

  const { resolve: resolveLocally } = LocalFileSystem.prototype
  LocalFileSystem.prototype.resolve = function (path, options) {
    return resolveLocally.call(this, path.replace(/^~(?=$|\/)/, homedir()), options)
  }

  class RoutingExecutor extends Executor {}
  const { routeCommands } = await import('./headless/node_modules/dshremote/plugin/lib/shell.js')
  routeCommands(RoutingExecutor)
  const executor = new RoutingExecutor(ctx)

  const tools = {
    move_to: async ({ path }, { agent }) => void (await directories.set(agent, path)),
    execute: async ({ command, mode }, { agent }) => executor.execute({ command, workdir: await directories.ensure(agent), sandboxPolicy: policyOf(agent, mode) }),
    hook: ({ command, next }, { agent }) => {
      const request = { command, stdin: '{}', workdir: agent.session.header.cwd }
      return next ? executor.execute(ctx.shell.resolve(request)) : ctx.shell.run(ctx.shell.resolve(request))
    },

    /** One operation. `meanwhile` is a command that runs between the preflight and the commit. */
    async apply_patch({ kind, path, to, from, into, guarded, meanwhile, mode }, { agent, signal }) {
      const target = await resolve(agent, path)
      const destination = to && (await resolve(agent, to))
      const info = await fs.stat(target)
      if (kind !== 'delete' && info?.type === 'file') await fs.readText(target)
      if (meanwhile) await tools.execute({ command: meanwhile }, { agent })
      const hunks = from === undefined ? [] : [{ lineNumber: 3, oldLines: [from], newLines: [into], isEndOfFile: false }]
      const expected = guarded ? { version: info.version } : undefined
      const rest = [signal, policyOf(agent, mode)]
      if (kind === 'update') return fs.patchText(target, hunks, expected, ...rest)
      if (kind === 'delete') return fs.deleteFile(target, expected, ...rest)
      return fs.moveFile(target, destination, { hunks, expectedSource: expected, expectedDestination: guarded && { kind: 'createIfAbsent' } }, ...rest)
    },
    write_bytes: async ({ path, hex }, { agent }) => fs.writeBytes(await resolve(agent, path), Buffer.from(hex, 'hex'), undefined, undefined, policyOf(agent)),
    async present({ path }, { agent }) {
      const { type } = await fs.lstat(path, { cwd: await directories.ensure(agent) })
      const target = await resolve(agent, path)
      return { type, size: (await fs.stat(target)).size, path: fs.processPath(target) }
    },
    /** DSH 0.1 has this method, and the plugin does not know it. */
    unknown_method: async ({ path }, { agent }) => fs.checkedTarget(await resolve(agent, path), { mode: 'danger-full-access' }),

    async code_runner({ code }, { agent, signal }) {
      const node = await ctx.subprocess.resolveExecutable(process.execPath)
      const { argv } = await ctx.sandbox.confine([node, '-p', code], policyOf(agent), signal)
      return finish(ctx.subprocess.spawn({ argv, cwd: await directories.ensure(agent), stdio: { ...collected, control: 'pipe' }, graceMs: 1000 }))
    },

    /** The file tree, whose calls come from the page and belong to no agent. */
    page: ({ method, path, range }, { agent }) =>
      outsideAnyTurn(async () => {
        const cwd = directories.get(agent.session)
        const root = await fs.resolve(cwd)
        if (method === 'search') {
          const argv = ['/packaged/rg', '--no-config', '--files', '--sort=path', '--null', '--path-separator=/', '--glob=!.git', '--glob=!/sub/skipped']
          const handle = ctx.subprocess.spawn({ argv, cwd: fs.processPath(root), stdio: { ...collected, stdout: 'pipe' }, graceMs: 1000 })
          return [(await text(handle.stdout)).split('\0'), await handle.done]
        }
        const { type } = await fs.lstat(path, { cwd })
        const target = await fs.resolve(path, { cwd })
        if (method === 'list') {
          const entries = (await fs.listDir(target)).map((entry) => `${entry.name}:${entry.type}`)
          return { inside: fs.contains(root, target), at: fs.fileUrl(target).slice(fs.fileUrl(root).length), entries }
        }
        // Pictures in a reply are fetched by this path alone.
        const again = await fs.resolve(fs.processPath(target))
        return { type, content: range ? Buffer.from(await fs.readByteRange(again, range)).toString() : await text(await fs.streamText(again)) }
      }),

    picture: ({ path }) => outsideAnyTurn(async () => fs.readText(await fs.resolve(path))),

    /** Tells the model, when it has ended its turn, what the page would show as changed. */
    show_changes(_args, { agent }) {
      let seq
      ctx.on('session/event', (_session, event) => void (event.type === 'workspace/changes' && (seq = event.seq)))
      const stop = ctx.on('agent/turn-stopping', async (stopping) => {
        if (stopping.agent !== agent) return
        stop()
        const changes = ctx.get('workspaceChanges')
        const summary = changes.summary(agent.session.header.id, seq)
        const diffs = await Promise.all((summary?.files ?? []).map((_file, index) => changes.diff(agent.session.header.id, seq, index)))
        agent.steer(message(JSON.stringify({ summary, diffs, heard: changes.heard })))
      })
    },
  }
  for (const [name, run] of Object.entries(tools)) {
    const execute = async ({ json }, exec) => {
      try {
        return JSON.stringify((await run(JSON.parse(json), exec)) ?? 'done')
      } catch (error) {
        return `Error ${error.code}: ${error.message}`
      }
    }
    const output = { schema: { type: 'string' }, render: (_args, value) => [{ type: 'text', text: value }] }
    ctx.tools.register(defineTool({ name, description: name, parameters: { json: { type: 'string', required: true } }, output, execute }))
  }
}
