/** Values of the register map in resources/address-tables/mupix-readout.xml. */
export const BOARD_MAGIC = 0x4d555058;
export const REGISTER_MAP_VERSION = 1;
export const PIXEL_MASK_BIT = 0x80;
export const ALL_PIXELS = 0xffffffff;
