/** Keys the default exports of a glob by folder, which is a backend's id. */
export const byFolder = <Export>(modules: Record<string, Export>) =>
  new Map(Object.entries(modules).map(([path, value]) => [path.split('/')[1] ?? path, value]));
