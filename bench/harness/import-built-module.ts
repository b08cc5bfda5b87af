/** Imports `dist/<path>`. Callers take `Module` from src, so that type checking needs no build. */
export function importBuiltModule<Module>(path: string): Promise<Module> {
  // This path is correct both here and in a bundle in bench/dist.
  return import(new URL(`../../dist/${path}`, import.meta.url).href)
}
