// Each marked line must be an error, which it is not where a declaration has decayed to `any`.
import type { Ray, Scene, TransformNode } from '@babylonjs/core';
import { Matrix4, Object3D, PerspectiveCamera, Raycaster, type WebGLRenderer } from 'three';
import { VatPlayer as Babylon } from 'vatbake/babylon';
import { Mode, VatPlayer as Three } from 'vatbake/three';
import { VatPlayer as WebGPU } from 'vatbake/webgpu';

export async function three(renderer: WebGLRenderer) {
  const crowd = await Three.load(renderer, { url: 'a.vat.json' }), one = crowd.add();
  crowd.play(one, 'Run', { mode: Mode.ONCE });
  crowd.on('end', ({ instance, name }) => crowd.queue(instance, name));
  crowd.attach(one, 'hand', new Object3D());
  crowd.attach(one, 'hand', { crowd, instance: 0, offset: new Matrix4() });
  crowd.attach(one, 'hand', (matrix) => matrix.invert());
  crowd.update(0, new PerspectiveCamera());
  // @ts-expect-error
  crowd.setMatrix(one, [1, 2, 3]);
  // @ts-expect-error
  crowd.on('finished', () => {});
  // @ts-expect-error
  crowd.getState(one).time.length;
  // @ts-expect-error
  crowd.pick(new Raycaster().ray).instance;
}

export async function babylon(scene: Scene, ray: Ray, node: TransformNode) {
  const crowd = await Babylon.load(scene, { url: 'a.vat.json' });
  crowd.attach(crowd.pick(ray)?.instance ?? 0, 'hand', node);
  crowd.getSocketMatrix(0, 'hand').getTranslation();
  // @ts-expect-error
  crowd.setMatrix(0, new Matrix4());
}

export async function webgpu(device: GPUDevice, pass: GPURenderPassEncoder) {
  const crowd = await WebGPU.load(device, { url: 'a.vat.json', format: 'rgba8unorm' });
  crowd.setMatrix(0, new Float32Array(16));
  crowd.draw(pass);
  // @ts-expect-error
  await WebGPU.load(device, { format: 'gif' });
}
