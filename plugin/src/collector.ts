// Keeps a command's output as DSH does, whose own collector is private: the tail in memory, and the
// whole of it in a local spill file once it overflows.

import { randomBytes } from 'node:crypto'
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { SubprocessCollect, SubprocessOutputRead, SubprocessOutputReader } from '@deepseek-ai/dsh-subprocess'

let spillFolder: string | undefined
let spillCount = 0

export class Collector implements SubprocessOutputReader {
  private readonly limits: SubprocessCollect
  private readonly label: string
  private readonly onSpill: (path: string) => void
  private readonly chunks: Buffer[] = []
  private held = 0
  private total = 0
  private spill: { path: string; descriptor?: number } | undefined

  constructor(limits: SubprocessCollect, label: string, onSpill: (path: string) => void) {
    this.limits = limits
    this.label = label
    this.onSpill = onSpill
  }

  push(data: Buffer): void {
    this.chunks.push(data)
    this.held += data.length
    this.total += data.length
    if (this.total > this.limits.maxBytes) this.spillOut(data)
    for (let oldest; (oldest = this.chunks[0]) && this.held - oldest.length >= this.limits.maxBytes; this.chunks.shift()) {
      this.held -= oldest.length
    }
  }

  readFrom(offset: number): SubprocessOutputRead {
    const start = Math.max(0, this.total - this.limits.maxBytes)
    const text = Buffer.concat(this.chunks).toString('utf8', Math.max(offset, start) - (this.total - this.held))
    return { text, nextOffset: this.total, lossy: offset < start, ...(this.spill && { spillPath: this.spill.path }) }
  }

  close(): void {
    if (this.spill?.descriptor === undefined) return
    closeSync(this.spill.descriptor)
    this.spill.descriptor = undefined
  }

  private spillOut(data: Buffer): void {
    if (this.total > (this.limits.spill?.maxBytes ?? 0)) {
      // A part must not pass for the full output.
      this.close()
      if (this.spill) rmSync(this.spill.path, { force: true })
      this.spill = undefined
    } else if (this.spill?.descriptor !== undefined) {
      writeFileSync(this.spill.descriptor, data)
    } else {
      spillFolder ??= mkdtempSync(join(tmpdir(), 'dsh-subprocess-'))
      const path = join(spillFolder, `dsh-subprocess-${process.pid}-${++spillCount}-${randomBytes(6).toString('hex')}-${this.label}.log`)
      const descriptor = openSync(path, 'wx', 0o600)
      this.spill = { path, descriptor }
      this.onSpill(path)
      writeFileSync(descriptor, Buffer.concat(this.chunks))
    }
  }
}
