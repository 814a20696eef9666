# Production network with a public load balancer
region: eu-west-1
cidr: 10.20.0.0/16
subnets: [public-a, public-b, private-a, private-b]
encrypted: true
flowLogs: false
openPorts: [443]
