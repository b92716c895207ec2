import { fileURLToPath } from 'node:url';

// In a project of your own, install the package and leave this out.
export default { resolve: { alias: { 'vatbake/three': fileURLToPath(new URL('../../players/web/dist/three.js', import.meta.url)) } } };
