const SPELLINGS = 'NVIDIA GeForce RTX GTX NVL PCIe SXM AMD RX XT XTX RADV UHD HD llvmpipe LLVM'.split(' ');

/** WebGPU gives names in lower case with hyphens: "nvidia-h100-80gb-hbm3" becomes "NVIDIA H100 80GB HBM3". */
export function readableAdapterName(normalised: string): string {
  if (normalised.includes('swiftshader')) return 'SwiftShader';
  return normalised
    .split('-')
    .filter((word) => !['', 'r', 'tm'].includes(word))
    .map(
      (word) =>
        SPELLINGS.find((spelling) => spelling.toLowerCase() === word) ??
        (/\d/.test(word) ? word.toUpperCase() : word[0].toUpperCase() + word.slice(1)),
    )
    .join(' ');
}
