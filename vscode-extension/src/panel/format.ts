// Turns numbers, times and paths into the words on screen.

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

const compactNumber = new Intl.NumberFormat("en", { notation: "compact" });

export function compact(count: number): string {
  return compactNumber.format(count);
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function age(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  const days = Math.floor(minutes / 1440);
  if (days >= 30) return new Date(time).toLocaleDateString();
  if (days >= 1) return `${days}d ago`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ago`;
  return minutes >= 1 ? `${minutes}m ago` : "now";
}

/** `deadlineMs` reads "Deadline ms". */
export function words(name: string): string {
  const spaced = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && /[/\\]/.test(path.charAt(folder.length));
}

export function relative(path: string, root: string): string {
  return isInside(path, root) ? path.slice(root.length + 1) : path;
}

/** A folder keeps its closing slash in `name`. */
export function splitPath(path: string): { folder: string; name: string } {
  const head = path.slice(0, -1);
  const cut = Math.max(head.lastIndexOf("/"), head.lastIndexOf("\\"));
  return { folder: path.slice(0, Math.max(cut, 0)), name: path.slice(cut + 1) };
}
