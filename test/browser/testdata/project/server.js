// Stands for a page that is rendered on a server, where there is no window and no GPU.
import 'three';
import '@babylonjs/core/scene.js';

const before = new Set(Reflect.ownKeys(globalThis));
const players = await Promise.all([import('vatbake/three'), import('vatbake/babylon'), import('vatbake/webgpu')]);
console.log(`<p>${players.map(({ VatPlayer }) => typeof VatPlayer.load).join(' ')}</p>`);
for (const name of Reflect.ownKeys(globalThis)) if (!before.has(name)) console.log('a new global:', name);
