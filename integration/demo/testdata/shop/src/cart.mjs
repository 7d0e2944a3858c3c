export function total(items) {
  let cents = 0
  for (const item of items) {
    cents += item.price
  }
  return cents
}
