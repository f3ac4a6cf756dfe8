/** Works on the items, some at a time. After a failure it begins no more, and waits for those under way. */
export async function inLanes<Item>(lanes: number, items: Iterable<Item>, work: (item: Item) => Promise<unknown>) {
  const queue = [...items].values();
  const errors: unknown[] = [];
  const lane = async () => {
    for (const item of queue) if (errors.length === 0) await work(item).catch((error) => errors.push(error));
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  if (errors.length > 0) throw errors[0];
}
