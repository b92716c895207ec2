// Prints, as JSON, where three.js puts each file's vertices at even times of its first clip.
import { readFile } from "node:fs/promises";
import { AnimationMixer, LoopOnce, Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [frames, ...paths] = process.argv.slice(2);

/** @param {string} path */
async function play(path) {
  const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(await readFile(path)).buffer, "");
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(animations[0]).setLoop(LoopOnce, 1).play();
  action.clampWhenFinished = true;
  return Array.from({ length: Number(frames) }, (_, frame) => {
    mixer.setTime((animations[0].duration * frame) / (Number(frames) - 1));
    scene.updateMatrixWorld(true);
    /** @type {number[][]} */
    const positions = [];
    scene.traverse((node) => {
      for (let i = 0; node instanceof Mesh && i < node.geometry.attributes.position.count; i++) {
        positions.push(node.localToWorld(node.getVertexPosition(i, new Vector3())).toArray());
      }
    });
    return positions;
  });
}

process.stdout.write(JSON.stringify(await Promise.all(paths.map(play))));
