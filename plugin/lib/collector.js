import { randomBytes } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
let spillFolder;
let spillCount = 0;
export class Collector {
    limits;
    label;
    onSpill;
    chunks = [];
    held = 0;
    total = 0;
    spill;
    constructor(limits, label, onSpill) {
        this.limits = limits;
        this.label = label;
        this.onSpill = onSpill;
    }
    push(data) {
        this.chunks.push(data);
        this.held += data.length;
        this.total += data.length;
        if (this.total > this.limits.maxBytes)
            this.spillOut(data);
        for (let oldest; (oldest = this.chunks[0]) && this.held - oldest.length >= this.limits.maxBytes; this.chunks.shift()) {
            this.held -= oldest.length;
        }
    }
    readFrom(offset) {
        const start = Math.max(0, this.total - this.limits.maxBytes);
        const text = Buffer.concat(this.chunks).toString('utf8', Math.max(offset, start) - (this.total - this.held));
        return { text, nextOffset: this.total, lossy: offset < start, ...(this.spill && { spillPath: this.spill.path }) };
    }
    close() {
        if (this.spill?.descriptor === undefined)
            return;
        closeSync(this.spill.descriptor);
        this.spill.descriptor = undefined;
    }
    spillOut(data) {
        if (this.total > (this.limits.spill?.maxBytes ?? 0)) {
            this.close();
            if (this.spill)
                rmSync(this.spill.path, { force: true });
            this.spill = undefined;
        }
        else if (this.spill?.descriptor !== undefined) {
            writeFileSync(this.spill.descriptor, data);
        }
        else {
            spillFolder ??= mkdtempSync(join(tmpdir(), 'dsh-subprocess-'));
            const path = join(spillFolder, `dsh-subprocess-${process.pid}-${++spillCount}-${randomBytes(6).toString('hex')}-${this.label}.log`);
            const descriptor = openSync(path, 'wx', 0o600);
            this.spill = { path, descriptor };
            this.onSpill(path);
            writeFileSync(descriptor, Buffer.concat(this.chunks));
        }
    }
}
