__constant__ float factor[1];

extern "C" __global__ void weigh(float *y, const float *x, int n)
{
    *y = *factor;
}

__global__ void ksweep_reference(void *, void *, int)
{
}
