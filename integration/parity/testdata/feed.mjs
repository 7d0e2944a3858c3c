// Stands in for the change feed of DSH 0.2's file tree, which makes these calls outside any
// turn. It follows `paths` until the model first uses a tool, and writes what it learns to `log`.
import { appendFileSync } from 'node:fs'

export const inject = ['fs']

export function apply(ctx, { root, paths, log }) {
  const note = (line) => appendFileSync(log, `${line}\n`)
  const follow = async (path, signal, meanwhile) => {
    const target = await ctx.fs.resolve(path, { cwd: root, signal })
    await ctx.fs.stat(target, signal)
    const changed = async (error) => note(`${path}: ${error?.message ?? (await ctx.fs.stat(target))?.type ?? 'absent'}`)
    const starting = ctx.fs.watch(target, changed, signal)
    meanwhile?.()
    return starting
  }

  const watching = (async () => {
    const early = new AbortController()
    await follow('early', early.signal, () => early.abort(new Error('cancelled'))).catch((error) => note(`early: ${error.message}`))
    const late = new AbortController()
    const closers = await Promise.all(paths.map((path) => follow(path, late.signal)))
    late.abort()
    note('ready')
    return closers
  })()
  ctx.on('tools/execute', async (_, next) => {
    await Promise.all((await watching).map((close) => close()))
    note('closed')
    return next()
  })
}
