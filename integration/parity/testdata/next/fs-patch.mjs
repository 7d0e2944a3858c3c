// A stand-in for DSH 0.2's package of this name, for hunks of one exact line.
export function applyHunks(text, hunks) {
  const lines = text.split('\n')
  for (const { lineNumber, oldLines, newLines } of hunks) {
    const at = lines.indexOf(oldLines[0])
    if (at < 0) return { ok: false, failure: { hunkLineNumber: lineNumber, stage: 'oldLines' } }
    lines.splice(at, 1, ...newLines)
  }
  return { ok: true, after: lines.join('\n') }
}
