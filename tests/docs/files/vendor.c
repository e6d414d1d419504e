int vendor_scale(float *y, const float *x, int n, int way);
